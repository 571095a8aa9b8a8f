"""The shared catalogue: document search, recommendation, and predicted labels and ratings."""

"""Holding documents and answers to people's limits.

`offers` reads what a text or an item offers, `rules` judges that, and `people` finds whose limits apply.
"""

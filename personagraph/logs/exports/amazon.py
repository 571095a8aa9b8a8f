"""Amazon's order history."""

from personagraph.logs.formats import LogFormat

AMAZON_ORDERS = LogFormat(
    name="amazon-orders",
    columns=["Order Date", "Product Name|Title", "ASIN|ASIN/ISBN|Purchase Price Per Unit"],
    leave_out=lambda r: "an order that was cancelled" if "cancel" in str(r["Order Status"]).lower() else None,
    fields={
        "item": lambda r: r["ASIN"] or r["ASIN/ISBN"],
        "title": lambda r: r["Product Name"] or r["Title"],
        "time": "Order Date",
        "tags": lambda r: [r["Category"]],
    },
    constants={"kind": "purchase"},
)

"""What a document's metadata states about its allergens, ingredients, diet, price and stock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from personagraph.queries.filters import as_truth
from personagraph.records import Document
from personagraph.records.settings import CATALOGUE_FIELDS, field_key
from personagraph.text.money import Money, to_money

SOLD_OUT = ("out_of_stock", "sold_out", "unavailable")


@dataclass(frozen=True, eq=False)
class CatalogueFields:
    """`names` has the metadata's own names for each field, as `field_key` gives them."""

    names: Mapping[str, Sequence[str]]

    @classmethod
    def named(cls, chosen: Mapping[str, str | Sequence[str]]) -> "CatalogueFields":
        given = {field: [names] if isinstance(names, str) else names for field, names in chosen.items()}
        return cls(
            {field: list(map(field_key, names)) for field, names in (CATALOGUE_FIELDS | given).items()}
        )

    def stated(self, document: Document) -> dict[str, list[object]]:
        """Each field that the document has, with its value under each of the field's names."""
        values = {field_key(name): value for name, value in document.metadata.items() if value is not None}
        values |= {name: f"may contain {value}" for name, value in values.items() if name.startswith("may_")}
        found = ((field, [values[n] for n in names if n in values]) for field, names in self.names.items())
        return {field: own for field, own in found if own} if values else {}

    def price(self, document: Document) -> Money | None:
        return next(filter(None, map(to_money, self.stated(document).get("price", ()))), None)

    def is_sold_out(self, document: Document) -> bool:
        stock = self.stated(document).get("stock", ())
        return any(each == 0 or as_truth(each) is False or field_key(str(each)) in SOLD_OUT for each in stock)

"""Cuts what abidw writes down to the public interface, in a form that no build shapes.

abidw also lists hidden variables, and groups everything by source file, so its output differs with
the backends that were built. This keeps the exported functions and the types that they reach.
"""

import xml.etree.ElementTree as ET

REFERENCES = ("type-id", "naming-typedef-id")


class Types:
    """Gives each type that is met an id that describes it, such as `char-const-pointer`."""

    def __init__(self, dump: ET.Element) -> None:
        self.dumped = {node.attrib["id"]: node for node in dump.iter() if "id" in node.attrib}
        self.kept: dict[str, ET.Element] = {}

    def describe(self, node: ET.Element) -> str:
        name = node.get("name", "").replace(" ", "-")
        if name and node.get("is-anonymous") != "yes":
            return name if node.tag in ("type-decl", "typedef-decl") else f"{name}-tag"
        users = [part for part in node.iter() if "type-id" in part.attrib]
        words = [
            part.get("length") or self.describe(self.dumped[part.attrib["type-id"]])
            for part in users
        ]
        qualifiers = [word for word in ("const", "volatile", "restrict") if node.get(word) == "yes"]
        return "-".join(words + (qualifiers or [node.tag.split("-")[0]]))

    def keep(self, dumped_id: str) -> str:
        node = self.dumped[dumped_id]
        name = self.describe(node)
        if name not in self.kept:
            self.kept[name] = node  # meanwhile, for a type that refers to itself
            self.kept[name] = self.rewrite(node)
            self.kept[name].set("id", name)
        return name

    def rewrite(self, node: ET.Element) -> ET.Element:
        attributes = {
            key: self.keep(value) if key in REFERENCES else value
            for key, value in node.attrib.items()
            if key != "id"
        }
        result = ET.Element(node.tag, attributes)
        result.extend([self.rewrite(child) for child in node])
        return result


def public_part(dump: ET.Element) -> ET.Element:
    symbols = sorted(dump.iter("elf-symbol"), key=lambda symbol: symbol.attrib["name"])
    names = [symbol.attrib["name"] for symbol in symbols]
    declared = {node.get("elf-symbol-id"): node for node in dump.iter("function-decl")}
    if unknown := [name for name in names if name not in declared]:
        raise ValueError(f"it exports {unknown[0]}, which is no function with debug information")
    types = Types(dump)
    functions = [types.rewrite(declared[name]) for name in names]
    corpus = ET.Element("abi-corpus", version="2.1", soname=dump.get("soname", ""))
    ET.SubElement(corpus, "elf-function-symbols").extend(symbols)
    unit = ET.SubElement(corpus, "abi-instr", {"address-size": "64", "language": "LANG_C11"})
    unit.extend([types.kept[name] for name in sorted(types.kept)] + functions)
    return corpus

"""Just enough of a DOM to ask what a page says, and where."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

_VOID = {"meta", "br", "col", "img", "link", "input", "base"}


@dataclass
class Element:
    tag: str
    attributes: dict = field(default_factory=dict)
    children: list = field(default_factory=list)

    def all(self, tag=None):
        found = []
        for child in self.children:
            if isinstance(child, Element):
                found += [child] * (tag in (None, child.tag)) + child.all(tag)
        return found

    def by_id(self, name):
        return next((element for element in self.all() if element.attributes.get("id") == name), None)

    @property
    def text(self):
        return " ".join(" ".join(child if isinstance(child, str) else child.text for child in self.children).split())

    @property
    def rows(self):
        bodies = self.all("tbody")
        return [[cell.text for cell in row.children if cell_of(cell)] for body in bodies for row in body.all("tr")]


def cell_of(child):
    return isinstance(child, Element) and child.tag in ("th", "td")


class _Builder(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("document")]

    def handle_starttag(self, tag, attrs):
        element = Element(tag, dict(attrs))
        self.open[-1].children.append(element)
        if tag not in _VOID:
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag, "the page's tags are not balanced"

    def handle_data(self, data):
        self.open[-1].children.append(data)


def parse(html):
    builder = _Builder()
    builder.feed(html)
    return builder.open[0]

"""An HTML report: parsed strictly, and as headless Chromium shows it."""

import html.parser
import re
import struct
import subprocess
import tempfile
import xml.etree.ElementTree as tree
import zlib
from pathlib import Path

from . import settings
from .prerequisites import require

VOID_TAGS = {"meta"}
CHROMIUM = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run",
            "--hide-scrollbars", "--disable-background-networking", "--disable-component-update",
            "--disable-sync", "--disable-extensions", "--host-resolver-rules=MAP * ~NOTFOUND"]


class Builder(html.parser.HTMLParser):
    """Unlike a browser, it forgives no tag that is left open or closed out of turn."""

    def __init__(self):
        super().__init__()
        self.tree = tree.TreeBuilder()
        self.open = []

    def handle_starttag(self, tag, attributes):
        self.tree.start(tag, {name: value or "" for name, value in attributes})
        self.open.append(tag)
        if tag in VOID_TAGS:
            self.handle_endtag(tag)

    def handle_endtag(self, tag):
        if self.open.pop() != tag:
            raise AssertionError(f"</{tag}> at {self.getpos()} closes something else")
        self.tree.end(tag)

    def handle_data(self, data):
        if self.open:
            self.tree.data(data)


def text_of(element):
    return "".join(element.itertext()).strip()


class Page:
    def __init__(self, source):
        builder = Builder()
        builder.feed(source)
        if builder.open:
            raise AssertionError(f"never closed: {builder.open}")
        self.source = source
        self.root = builder.tree.close()
        self.text = text_of(self.root.find("body"))
        self.pictures = [tree.fromstring(svg) for svg in re.findall(r"<svg.*?</svg>", source, re.S)]
        self.figures = {text_of(figure.find("figcaption")): figure
                        for figure in self.root.iter("figure")}

    def texts(self, path):
        return [text_of(element) for element in self.root.findall(f".//{path}")]

    def table(self, index=0):
        """Each row as a dict."""
        head, *rows = [[text_of(cell) for cell in row]
                       for row in self.root.findall(".//table")[index].iter("tr")]
        return [dict(zip(head, row)) for row in rows]


def chromium(path, *flags):
    require("chromium")
    with tempfile.TemporaryDirectory(dir=settings.scratch) as profile:
        return subprocess.run([*CHROMIUM, f"--user-data-dir={profile}", *flags, path.as_uri()],
                              capture_output=True, check=True, encoding="utf-8",
                              timeout=settings.TIMEOUT_SEC).stdout


def render(path, dark):
    """The page as Chromium parsed it, and a PNG of its top."""
    picture = Path(f"{path}.png")
    dom = chromium(path, "--dump-dom", f"--screenshot={picture}", "--window-size=900,900",
                   f"--blink-settings=preferredColorScheme={0 if dark else 1}")
    return Page(dom), picture.read_bytes()


def first_pixel(png):
    """Red, green and blue. No PNG filter changes the first pixel of the first row."""
    start = png.index(b"IDAT")
    (length,) = struct.unpack(">I", png[start - 4:start])
    return tuple(zlib.decompressobj().decompress(png[start + 4:start + 4 + length], 4)[1:])

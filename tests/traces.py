"""Searches files and output for true values."""

import base64


def spellings(request):
    written = {request.value, *request.rules.spellings(request.value), *request.rules.stems(request.value)}
    encoded = {each.encode(encoding) for each in written for encoding in ("utf-8", "utf-16-le")}
    return encoded | {base64.b64encode(request.value.encode()).rstrip(b"=")[:-1]}


def holding(requests, folders, texts=(), but=()):
    """The files under the folders, and the texts, that hold some spelling of a value."""
    paths = [path for folder in folders for path in folder.rglob("*") if path.is_file() and path not in but]
    contents = {str(path): path.read_bytes() for path in paths} | {text: text.encode() for text in texts}
    wanted = {each for request in requests for each in spellings(request)}
    return [name for name, content in contents.items() if any(each in content for each in wanted)]

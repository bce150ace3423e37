"""Rewrites a picture file with only the blocks that are needed to show it. The pixels' bytes are not touched."""

import re
import struct

# Frames, tables, the restart interval and scans.
_JPEG_SEGMENTS = frozenset((0xC0, 0xC1, 0xC2, 0xC4, 0xC9, 0xCA, 0xCC, 0xDA, 0xDB, 0xDD))
# These say how the colours are stored. Each is cut to its fixed fields, which leaves out JFIF's thumbnail.
_JFIF, _ADOBE, _START_OF_SCAN, _END = 0xE0, 0xEE, 0xDA, 0xD9
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_PNG_CHUNKS = frozenset((b"IHDR", b"PLTE", b"IDAT", b"IEND", b"gAMA", b"cHRM", b"sRGB"))


def stripped_jpeg(content: bytes) -> bytes:
    kept, at = [content[:2]], 2
    while (marker := _JPEG_MARKER.search(content, at)) and (code := marker[0][1]) != _END:
        start = marker.start()
        at = start + 2 + int.from_bytes(content[start + 2 : start + 4])
        body = content[start + 4 : at]
        if code == _START_OF_SCAN:
            following = _JPEG_MARKER.search(content, at)
            at = following.start() if following else len(content)
        if code in _JPEG_SEGMENTS:
            kept.append(content[start:at])
        elif code == _JFIF and body.startswith(b"JFIF\0") and len(body) >= 12:
            kept.append(b"\xff\xe0\x00\x10" + body[:12] + b"\0\0")
        elif code == _ADOBE and body.startswith(b"Adobe") and len(body) >= 12:
            kept.append(b"\xff\xee\x00\x0e" + body[:12])
    return b"".join(kept) + b"\xff\xd9"


def stripped_png(content: bytes) -> bytes:
    kept, at, name = [content[:8]], 8, b""
    while name != b"IEND" and at + 12 <= len(content):
        length, name = struct.unpack_from(">I4s", content, at)
        if name in _PNG_CHUNKS:
            kept.append(content[at : at + 12 + length])
        at += 12 + length
    return b"".join(kept)


def stripped_webp(content: bytes) -> bytes:
    """For a still picture with no transparency, which is one chunk."""
    at = 12
    while at + 8 <= len(content):
        name, length = struct.unpack_from("<4sI", content, at)
        chunk = content[at : (at := at + 8 + length + length % 2)]
        if name in (b"VP8 ", b"VP8L"):
            return b"RIFF" + struct.pack("<I", len(chunk) + 4) + b"WEBP" + chunk
    raise ValueError("a WebP file with no picture")


STRIPPERS = {"JPEG": stripped_jpeg, "PNG": stripped_png, "WEBP": stripped_webp}

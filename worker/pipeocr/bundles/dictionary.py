"""A recogniser's characters, in the three forms in which they are published. Bad data is a ValueError."""

from collections.abc import Iterator, Sequence

_METADATA_FIELD = 14  # ModelProto.metadata_props: entries with a key (1) and a value (2)


def from_lines(data: bytes) -> tuple[str, ...]:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeError:
        raise ValueError("it is not UTF-8") from None
    # An entry may be U+3000 or another kind of space, so only line ends are stripped.
    return tuple(text.replace("\r\n", "\n").rstrip("\n").split("\n"))


def from_file(data: bytes) -> tuple[str, ...]:
    """A dictionary as a user may have it: one entry a line, or the inference.yml beside a Paddle model."""
    return _from_paddle(data) if b"character_dict:" in data else from_lines(data)


def to_lines(characters: Sequence[str]) -> bytes:
    return "".join(f"{character}\n" for character in characters).encode()


def _from_paddle(data: bytes) -> tuple[str, ...]:
    import yaml

    try:
        # The base loader keeps every scalar a string: `1`, `~` and `=` are characters here.
        document = yaml.load(data, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        entries = document["PostProcess"]["character_dict"]
    except (yaml.YAMLError, LookupError, TypeError):
        entries = None
    if not isinstance(entries, list) or not all(isinstance(entry, str) for entry in entries):
        raise ValueError("it has no list at PostProcess.character_dict")
    return tuple(entries)


def from_model(data: bytes) -> tuple[str, ...]:
    """An ONNX file's `character` metadata, found without parsing its graph or importing onnx."""
    for number, entry in _fields(memoryview(data)):
        if number == _METADATA_FIELD and bytes((pair := dict(_fields(entry))).get(1, b"")) == b"character":
            return from_lines(bytes(pair.get(2, b"")))
    raise ValueError("the recogniser has no character table of its own")


def _fields(message: memoryview) -> Iterator[tuple[int, memoryview]]:
    """The strings and submessages of a protobuf message whose other fields are integers."""
    while message:
        key, message = _varint(message)
        length, message = _varint(message)
        if key & 7 == 2:
            yield key >> 3, message[:length]
            message = message[length:]
        elif key & 7:
            raise ValueError("the recogniser is not an ONNX file")


def _varint(message: memoryview) -> tuple[int, memoryview]:
    value = 0
    for index, byte in enumerate(message[:10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, message[index + 1 :]
    raise ValueError("the recogniser is not an ONNX file")

"""Loading a bundle: each file is read once and checked, and everything after that uses those bytes."""

from dataclasses import dataclass, field
from functools import cached_property

from pipeocr.values.profile import Profile
from pipeocr_protocol import OcrError

from . import dictionary, languages
from .manifest import DEFAULT_BUNDLE, Manifest, Precision
from .store import Layout, Location, Snapshot


@dataclass(frozen=True)
class Bundle:
    name: str
    profile: Profile
    precision: Precision
    detector: Snapshot
    recogniser: Snapshot
    # The dictionary alone: the recogniser's classes are a blank, these, and a space.
    characters: tuple[str, ...] = field(repr=False)
    declared_languages: tuple[str, ...] | None = field(default=None, repr=False)
    reader: Snapshot | None = None

    @cached_property
    def languages(self) -> tuple[str, ...]:
        if self.declared_languages is None:
            return languages.written_with(self.characters)
        return self.declared_languages

    def require_language(self, tag: str | None) -> None:
        """Fail, and name a bundle that would do, unless this one can write every language in `tag`."""
        if tag:
            languages.require(tag, self.name, self.languages)


def load(
    bundle: Location = DEFAULT_BUNDLE, models: Location | None = None, precision: Precision | None = None
) -> Bundle:
    """A built-in bundle by name, or any other by its manifest's path; in int8 where it has that."""
    layout = Layout(bundle, models)
    manifest, files = layout.manifest, layout.by_role(precision)
    snapshots = {role: file.snapshot() for role, file in files.items()}
    recogniser = snapshots["recogniser"]
    return Bundle(
        manifest.name,
        manifest.profile,
        layout.precision(precision),
        snapshots["detector"],
        recogniser,
        _characters(manifest, snapshots.get("dictionary", recogniser)),
        manifest.languages,
        snapshots.get("reader"),
    )


def _characters(manifest: Manifest, holder: Snapshot) -> tuple[str, ...]:
    parse = dictionary.from_lines if manifest.dictionary else dictionary.from_model
    try:
        characters = parse(holder.data)
        classes = manifest.profile.recognition.classes
        if classes not in (None, len(characters) + 2):
            raise ValueError(
                f"a blank, its {len(characters):,} entries and a space are not {classes:,} classes"
            )
    except ValueError as error:
        message = f"the dictionary of {manifest.name} cannot be used: {error}"
        raise OcrError.of("model_integrity_failed", "load", message) from None
    return characters

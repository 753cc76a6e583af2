"""The compiled packages that local models need. `make run` leaves out one that has no build for the machine."""

from importlib.util import find_spec

FOR_AUDIO, FOR_MODELS = "av", "ctranslate2"
FOR_PICTURES = ("rapidocr", "onnxruntime")


def lacking(*packages: str) -> str | None:
    """Why what needs these cannot run, if it cannot."""
    if absent := [package for package in packages if find_spec(package) is None]:
        return f"This machine lacks {' and '.join(absent)}; docs/running.md lists the systems that have a build."
    return None

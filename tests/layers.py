"""Which of the project's headers each source may include. docs/architecture.md describes the folders."""

# A file belongs to the longest of these that its path starts with. It may include its own layer and those before it.
IMPORTERS = "formats/"  # Each folder of formats that is not named here is an importer.
ORDER = [
    "formats/pack/",
    "formats/unpack/",
    "formats/support/",
    "formats/scene/",
    "formats/image/",
    "formats/packing/",
    IMPORTERS,
    "formats/export/",
    "lib/runtime/",
    "lib/process/",
    "lib/compile/settings.h",
    "lib/compile/animation/",
    "lib/compile/layout/",
    "lib/compile/textures/",
    "lib/compile/levels/",
    "lib/compile/assemble/",
    "lib/compile/",
    "lib/options/",
    "lib/inspect/",
    "lib/build/",
    "lib/compiler.h",
    "lib/include/",
    "lib/compiler.cpp",
    "cli/meshc/",
    "cli/meshview/",
    "tests/",
]

# These may include less than the order allows, because they are installed or ship in games.
READER = ("formats/pack/", "lib/include/meshc/version.h", "lib/include/meshc/pack.h")
UNPACKER = (*READER, "formats/unpack/", "lib/include/meshc/unpack.h")
RUNTIME = (*READER, "lib/runtime/", "lib/include/meshc/runtime.h")
COMPILER = (*READER, "formats/support/diagnostic.h", "formats/scene/texture_choices.h", "lib/compile/settings.h", "lib/compiler.h")
# These need none of the compiler's libraries, and nor does meshview.
SYSTEM_CALLS = tuple(f"formats/support/system/{name}.h" for name in ("console", "disk", "os", "windows_calls"))
RESTRICTED = {
    "formats/support/diagnostic.h": COMPILER,
    "formats/scene/texture_choices.h": COMPILER,
    "lib/runtime/": RUNTIME,
    "lib/compile/settings.h": COMPILER,
    "lib/compiler.h": COMPILER,
    "lib/include/meshc/compiler.h": COMPILER,
    "lib/include/meshc/runtime.h": RUNTIME,
    "lib/include/meshc/unpack.h": UNPACKER,
    "lib/include/": READER,
    "cli/meshview/": (*RUNTIME, *UNPACKER, *SYSTEM_CALLS, "cli/meshview/"),
}
RUNTIME_USERS = ("lib/runtime/", "lib/include/meshc/runtime.h", "cli/meshview/", "tests/")


def layer_of(path: str) -> str | None:
    matches = [layer for layer in ORDER if path.startswith(layer)]
    return max(matches, key=len) if matches else None


def broken_rule(source: str, header: str) -> str | None:
    """Why `source` may not include `header`, or None if it may. Both are paths from the root."""
    if header.startswith("fmt/"):
        return "from fmt 12 on it lacks fmt::format; include fmt/format.h" if header == "fmt/core.h" else None
    source_layer, header_layer = layer_of(source), layer_of(header)
    if source_layer is None:
        return "its folder has no place in ORDER, in tests/layers.py"
    if header_layer is None or ".." in header:
        return "includes start at the root, in a folder that tests/layers.py lists"
    if ORDER.index(header_layer) > ORDER.index(source_layer):
        return f"{header_layer} comes after {source_layer}"
    if source_layer == header_layer == IMPORTERS and source.split("/")[1] != header.split("/")[1]:
        return "no importer uses another"
    if header_layer == "lib/runtime/" and not source.startswith(RUNTIME_USERS):
        return "the runtime builds only for Windows"
    allowed = next((headers for start, headers in RESTRICTED.items() if source.startswith(start)), None)
    if allowed is not None and not header.startswith(allowed):
        return "code that is installed or ships in games uses only its own installed headers"
    return None

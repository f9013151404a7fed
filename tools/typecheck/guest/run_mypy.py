"""Runs mypy so that one bad file, or two modules of one name, do not keep the rest from being checked.

The arguments are a JSON file that describes the job, the project's interpreter and a folder for the cache.
The last line of output lists mypy's errors as JSON.
Any exit status but 0 means that the check did not happen.
"""

from __future__ import annotations

import io
import json
import os
import re
import subprocess
import sys
import traceback
from typing import TYPE_CHECKING, Any

from mypy import build, modulefinder, pyinfo
from mypy.errors import CompileError
from mypy.find_sources import InvalidSourceList, create_source_list
from mypy.fscache import FileSystemCache
from mypy.main import process_options
from mypy.modulefinder import BuildSource
from mypy.options import Options

if TYPE_CHECKING:
    Error = dict[str, Any]
    Sources = list[BuildSource]

OLDEST = (3, 10)
DESCRIBE = "import json, sys; print(json.dumps([sys.version_info[:2], sys.path]))"
# Settings that were right for an earlier mypy, and that this one does without.
OUTDATED = re.compile(
    r"is not supported \(must be|should only specify per-module flags|Unrecognized option: (show_none_errors"
    r"|strict_optional_whitelist|quick_and_dirty|silent_imports|almost_silent|fast_parser|strict_boolean"
    r"|new_semantic_analyzer|(en|dis)able_recursive_aliases|enable_incomplete_features|new_type_inference"
    r"|force_uppercase_builtins|force_union_syntax) "
)
PLAIN_ERROR = re.compile(r"(.+?):(?:(\d+):)?(?:\d+:)* error: (.*?)(?:  \[([\w-]+)\])?$")
TWO_NAMES = re.compile(r'Source file found twice under different module names: "(.*)" and "(.*)"')


def use_packages_of(python: str) -> tuple[int, ...]:
    """Point mypy at the project's packages. Its own way of asking fails on old interpreters."""
    if python == sys.executable:
        version, path = sys.version_info[:2], sys.path
    else:
        version, path = json.loads(subprocess.check_output([python, "-I", "-c", DESCRIBE]))
    original = os.path.join(os.environ["VOUCHGRAPH_ORIGINAL"], "")
    packages = [folder for folder in path if folder.endswith("-packages")]
    editable = [
        folder
        for folder in path
        if not re.search(r"/lib(64)?/py(thon|py)\d", folder) and not (folder + "/").startswith(original)
    ]
    pyinfo.getsearchdirs = lambda: (packages + editable, packages)
    # Plugins are imported from the project's environment.
    sys.path += packages + editable
    return max(tuple(version), OLDEST)


def discover(path: str, options: Options) -> Sources:
    """What mypy finds under `path`; in a package whose name cannot be imported, each file stands alone."""
    try:
        return create_source_list([path], options, allow_empty_dir=True)
    except InvalidSourceList:
        folder, name = os.path.split(os.path.abspath(path))
        if not os.path.isdir(path):
            return [BuildSource(path, os.path.splitext(name)[0], None, folder)]
    inside = [os.path.normpath(os.path.join(path, name)) for name in sorted(os.listdir(path))]
    return [
        source
        for child in inside
        if not re.match(r"\.|node_modules$|site-packages$", os.path.basename(child))
        and (os.path.isdir(child) or child.endswith((".py", ".pyi")))
        and not modulefinder.matches_exclude(child, options.exclude, FileSystemCache(), False)
        for source in discover(child, options)
    ]


def programs(sources: Sources, roots: list[str]) -> list[Sources]:
    """Split the sources so that no program holds two modules of one name. Neighbours stay together."""
    by_base: dict[str, dict[str, BuildSource]] = {}
    for source in sources:
        by_base.setdefault(source.base_dir or "", {}).setdefault(source.module, source)
    groups: list[tuple[set[str], Sources]] = []
    for base in sorted(by_base, key=lambda base: (base not in roots, base)):
        names = {module.partition(".")[0] for module in by_base[base]}
        group = next((group for group in groups if names.isdisjoint(group[0])), None)
        if group is None:
            groups.append((set(), []))
            group = groups[-1]
        group[0].update(names)
        group[1].extend(by_base[base].values())
    return [members for _, members in groups]


def narrowed(sources: Sources, options: Options, scope: set[str] | None) -> set[BuildSource] | None:
    """The sources in `scope`, if mypy can find the others by import. It then skips their function bodies."""
    if scope is None or scope - {os.path.relpath(source.path or ".") for source in sources}:
        return None
    options.process_error_codes(error_callback=sys.exit)
    modes = {options.clone_for_module(source.module).follow_imports for source in sources}
    if not modes | {options.follow_imports} <= {"normal", "silent"}:
        return None
    options.follow_imports = "silent"
    return {source for source in sources if os.path.relpath(source.path or ".") in scope}


def attempt(sources: Sources, options: Options) -> tuple[list[Error], bool]:
    """Return mypy's errors, and whether one of them stopped it. Each build needs a process of its own."""
    reader, writer = os.pipe()
    child = os.fork()
    if not child:
        try:
            options.build_per_module_cache()
            try:
                built = build.build(sources, options)
                result = built.errors, False
            except CompileError as error:
                result = error.messages, True
            with os.fdopen(writer, "w") as stream:
                json.dump(result, stream)
        except BaseException:
            traceback.print_exc()
        finally:
            sys.stdout.flush()
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as stream:
        text = stream.read()
    os.waitpid(child, 0)
    if not text:
        sys.exit("mypy crashed")
    lines, blocked = json.loads(text)
    errors = [error for error in map(as_error, lines) if error and error["severity"] == "error"]
    if blocked and not errors:
        sys.exit("\n".join(lines))
    return errors, blocked


def as_error(line: str) -> Error | None:
    """Before 2.0, an error that stops mypy comes as text even where JSON was asked for."""
    if line.startswith("{"):
        return json.loads(line)
    found = PLAIN_ERROR.match(line)
    if not found:
        return None
    path, number, message, code = found.groups()
    return {"file": path, "line": int(number or 1), "message": message, "code": code, "severity": "error"}


def check(sources: Sources, options: Options, stand_in: str) -> list[Error]:
    """Return all errors. A file that stops mypy is reported, then replaced by one that allows anything."""
    fatal: list[Error] = []
    renamed: set[tuple[str, ...]] = set()
    options.shadow_file = []
    while True:
        errors, blocked = attempt(sources, options)
        if not blocked:
            replaced = {error["file"] for error in fatal}
            return fatal + [error for error in errors if error["file"] not in replaced]
        # What stopped the build comes last.
        last = errors[-1]
        twice = TWO_NAMES.match(last["message"])
        if twice and (twice.groups() not in renamed):
            sources = settle_names(sources, options, twice.groups(), renamed)
            continue
        stopped = {last["file"]} | {error["file"] for error in errors if error["code"] == "syntax"}
        if any(error["file"] == last["file"] for error in fatal) or not last["file"].endswith(
            (".py", ".pyi")
        ):
            sys.exit("{file}: {message}".format(**last))
        fatal += [error for error in errors if error["file"] in stopped]
        options.shadow_file += [[path, stand_in] for path in stopped]


def settle_names(
    sources: Sources, options: Options, names: tuple[str, ...], renamed: set[tuple[str, ...]]
) -> Sources:
    """A folder without `__init__.py` is imported as a package: take the importer's names for its files."""
    short, long = sorted(names, key=len)
    base = next((source.base_dir for source in sources if source.module == short), None)
    if base is None or not long.endswith("." + short):
        # Imported under both names. The second is left unchecked.
        renamed.add(names)
        other = names[0] if any(source.module == names[1] for source in sources) else names[1]
        options.per_module_options[other] = {"follow_imports": "skip", "follow_imports_for_stubs": True}
        return sources
    prefix = long[: -len(short)]
    options.mypy_path = [*options.mypy_path, base]
    above = os.path.normpath(os.path.join(base, "../" * prefix.count(".")))
    return [
        BuildSource(source.path, prefix + source.module, None, above) if source.base_dir == base else source
        for source in sources
    ]


def main() -> None:
    with open(sys.argv[1]) as stream:
        job = json.load(stream)
    sys.setrecursionlimit(2**14)
    version = use_packages_of(sys.argv[2])
    roots = [os.path.abspath(root) for root in job["roots"]]
    sys.path += roots
    complaints = io.StringIO()
    arguments = ["--config-file=" + job["config"], "--python-executable", sys.executable, "--output=json"]
    if not job["has_version"]:
        arguments.append("--python-version={}.{}".format(*version))
    try:
        sources, options = process_options(arguments, stderr=complaints, require_targets=False)
    finally:
        broken = [line for line in complaints.getvalue().splitlines() if not OUTDATED.search(line)]
        if broken:
            sys.exit("\n".join(broken))
    sources = sources or discover(".", options)
    options.incremental, options.num_workers, options.report_dirs = True, 0, {}
    options.pretty = options.show_error_context = options.show_absolute_path = False
    options.warn_unused_configs = options.hide_error_codes = False
    options.many_errors_threshold = -1
    for module in job["compiled"]:
        options.per_module_options.setdefault(module, {"ignore_missing_imports": True})
    wanted = narrowed(sources, options, None if job["scope"] is None else set(job["scope"]))
    options.cache_dir = os.path.join(sys.argv[3], options.follow_imports)
    stand_in = os.path.abspath(sys.argv[1] + ".py")
    with open(stand_in, "w") as stream:
        stream.write("from typing import Any\ndef __getattr__(name: str) -> Any: ...\n")

    configured = list(options.mypy_path)
    errors: list[Error] = []
    groups = programs(sources, roots)
    for group in groups:
        members = [source for source in group if wanted is None or source in wanted]
        if members:
            bases = [source.base_dir for source in group + groups[0] if source.base_dir]
            options.mypy_path = list(dict.fromkeys(configured + bases + roots))
            found = check(members, options, stand_in)
            # A file that several programs import is reported by the one that it belongs to.
            foreign = {
                os.path.relpath(s.path) for other in groups if other is not group for s in other if s.path
            }
            errors += [error for error in found if os.path.relpath(error["file"]) not in foreign]
    print("\n" + json.dumps(errors))


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Runs clang-tidy on several sources at a time: tidy.py BUILD SOURCE...

Nearly all of clang-tidy's time goes to the system headers. The plugin own_code.cpp keeps the checks out of
them, and to parse them less often, the sources under one top-level folder are joined into a few long units.
They are pasted rather than included, since some checks look at the main file alone. A file that does not
compile in its unit, as when private names clash, moves to another.
"""

import bisect
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLUGIN = ROOT / ".ci/own_code.cpp"
PLUGIN_FLAGS = ["-std=c++20", "-isystem/usr/lib/llvm-19/include"]
# Enough to pay for the headers, and little enough to keep every core busy to the end.
UNIT_BYTES = 250_000
# Any #undef makes readability-duplicate-include forget the previous file's includes.
SEPARATOR = "#undef HECTOR_NEXT_FILE\n"


def read_flags(build):
    """Each source's flags that affect parsing. The precompiled headers are g++'s, and are left out."""
    pattern = re.compile(r"-(I|D|U|isystem|std=|W(?!invalid-pch)|fPIC|pthread)")
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace(" -isystem ", " -isystem"))
        file = Path(entry["file"])
        is_unity = file.parent.name == "Unity"
        for source in re.findall(r'#include "(.*)"', file.read_text(encoding="utf-8")) if is_unity else [file]:
            flags[Path(source).resolve()] = [word for word in words if pattern.match(word)]
    return flags


def first_groups(sources):
    folders = {}
    for source in sorted(sources):
        folders.setdefault(source.relative_to(ROOT).parts[0], []).append(source)
    groups = []
    for files in folders.values():
        count = min(len(files), size(files) // UNIT_BYTES + 1)
        groups += [files[len(files) * i // count : len(files) * (i + 1) // count] for i in range(count)]
    return sorted(groups, key=size, reverse=True)


def size(files):
    return sum(file.stat().st_size for file in files)


class Unit:
    def __init__(self, files, flags, folder):
        self.files = files
        self.flags = list(dict.fromkeys(flag for file in files for flag in flags[file]))
        self.flags += dict.fromkeys(f"-iquote{file.parent}" for file in files)
        self.starts = []
        text = ""
        for file in files:
            self.starts.append(text.count("\n") + 1)
            text += file.read_text(encoding="utf-8") + "\n" + SEPARATOR
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".cpp", dir=folder, delete=False) as out:
            out.write(text)
        self.path = out.name
        self.position = re.compile(re.escape(self.path) + r":(\d+)")

    def origin(self, match):
        line = int(match[1])
        index = bisect.bisect_right(self.starts, line) - 1
        return self.files[index], line - self.starts[index] + 1

    def tidy(self, plugin):
        command = ["clang-tidy-19", "--quiet", f"--load={plugin}", f"--config-file={ROOT / '.clang-tidy'}"]
        command += [self.path, "--", "-ferror-limit=0", *self.flags]
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)

    def regrouped(self, output):
        """Two smaller groups if the files did not compile together, and none if they did."""
        errors = "\n".join(line for line in output.splitlines() if "[clang-diagnostic-" in line)
        if len(self.files) == 1 or not errors:
            return []
        blamed = {self.origin(match)[0] for match in self.position.finditer(errors)}
        if len(blamed) in (0, len(self.files)):
            blamed = self.files[len(self.files) // 2 :]
        return [[file for file in self.files if (file in blamed) == side] for side in (False, True)]

    def findings(self, output):
        """With their places in the sources."""
        text = self.position.sub(lambda match: "{}:{}".format(*self.origin(match)), output)
        text = re.sub(r"(?m)^\d+ warnings? generated\.\n", "", text)
        # The numbers in the margin of a quoted line are the unit's.
        return re.sub(r"(?m)^ *\d* \| ", "    | ", text)


def build_plugin(build):
    plugin = build.resolve() / "own_code.so"
    if not plugin.exists() or plugin.stat().st_mtime < PLUGIN.stat().st_mtime:
        subprocess.run(["clang++-19", "-shared", "-fPIC", *PLUGIN_FLAGS, PLUGIN, "-o", plugin], check=True)
    return plugin


def main(build, *names):
    flags = read_flags(Path(build)) | {PLUGIN: PLUGIN_FLAGS}
    sources = [Path(name).resolve() for name in names]
    if strays := [str(source) for source in sources if source not in flags]:
        sys.exit("tidy: no target builds " + ", ".join(strays))
    plugin = build_plugin(Path(build))

    passed = []
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:

        def check(files):
            unit = Unit(files, flags, folder)
            result = unit.tidy(plugin)
            if not (groups := unit.regrouped(result.stdout)):
                print(unit.findings(result.stdout), end="", flush=True)
                passed.append(result.returncode == 0)
            return groups

        pending = {pool.submit(check, files) for files in first_groups(sources)}
        while pending:
            done, pending = wait(pending, return_when=FIRST_COMPLETED)
            pending |= {pool.submit(check, files) for job in done for files in job.result()}
    print(f"tidy: {len(sources)} files in {len(passed)} units, {passed.count(False)} with findings")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)

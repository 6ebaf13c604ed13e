"""The tool-info module. It reads the report of `hector check --format json`."""

import json
from collections.abc import Iterable
from typing import Any

from benchexec import result
from benchexec.tools.template import BaseTool2, UnsupportedFeatureException

VIOLATIONS = ("unreach-call", "valid-deref", "valid-free", "valid-memtrack", "valid-memcleanup", "no-overflow")
STATUSES = {"safe": 0, "unsafe": 1, "unknown": 3}
ERRORS = {2: "bad input", 70: "internal error"}
# Hector stops short of BenchExec's limits, so that it has time to report.
SHARE_OF_LIMIT = 0.95


def read_report(output: Iterable[str]) -> dict[str, Any]:
    """The JSON report, which may have lines of standard error around it. Empty if there is none."""
    lines = list(output)
    try:
        report: dict[str, Any] = json.JSONDecoder().raw_decode("\n".join(lines[lines.index("{") :]))[0]
    except ValueError:
        return {}
    return report


class Tool(BaseTool2):
    """Hector, a software model checker whose analysis modules cooperate."""

    def name(self) -> str:
        return "Hector"

    def executable(self, tool_locator: BaseTool2.ToolLocator) -> str:
        return str(tool_locator.find_executable("hector", subdir="bin"))

    def version(self, executable: str) -> str:
        return str(self._version_from_tool(executable, line_prefix="hector "))

    def cmdline(
        self, executable: str, options: list[str], task: BaseTool2.Task, rlimits: BaseTool2.ResourceLimits
    ) -> list[str]:
        """The benchmark's own options take the place of those that the task and the limits imply."""
        task_options = task.options or {}
        if task_options.get("language", "C") != "C":
            raise UnsupportedFeatureException(f"Hector does not read {task_options['language']}")
        seconds = min(filter(None, (rlimits.cputime, rlimits.walltime)), default=None)
        implied = {
            "--format": "json",
            "--property": task.property_file,
            "--data-model": task_options.get("data_model"),
            "--timeout": seconds and round(seconds * SHARE_OF_LIMIT, 2),
            "--memory-limit": rlimits.memory and int(rlimits.memory * SHARE_OF_LIMIT) >> 20,
            "--jobs": rlimits.cpu_cores,
        }
        given = {option.partition("=")[0] for option in options}
        command = [executable, "check", *task.input_files]
        for flag, value in implied.items():
            if value and flag not in given:
                command += [flag, str(value)]
        # They come last, since they may end in compiler flags.
        return command + options

    def determine_result(self, run: BaseTool2.Run) -> str:
        report = read_report(run.output)
        status = run.exit_code.value
        if not report or STATUSES.get(report["verdict"]) != status:
            return f"{result.RESULT_ERROR} ({ERRORS[status]})" if status in ERRORS else str(result.RESULT_ERROR)
        if report["verdict"] != "unsafe":
            return str(result.RESULT_TRUE_PROP if report["verdict"] == "safe" else result.RESULT_UNKNOWN)
        for each in report["properties"]:
            if each.get("violation") in VIOLATIONS:
                return f"{result.RESULT_FALSE_PROP}({each['violation']})"
        return str(result.RESULT_FALSE_PROP)

    def get_value_from_output(self, output: Iterable[str], identifier: str) -> str | None:
        """A key of the report's statistics, such as `states` or `solver_queries`."""
        value = read_report(output).get("statistics", {}).get(identifier)
        return None if value is None else str(value)

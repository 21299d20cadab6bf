"""Evaluates lit configurations for litrun, with the user's own lit package.

Reads a request, and answers with the tests and their settings; one line of JSON
each. After that, each line of input names a test for lit itself to execute.
"""
import inspect
import json
import os
import runpy
import sys
import types

# Configurations print and may read, so the conversation gets descriptors of its own.
requests = os.fdopen(os.dup(0), encoding="utf-8")
replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
# With -c the current folder leads the path, and a folder in it may be named lit.
sys.path = [entry for entry in sys.path if entry]


def reply(value):
    sys.stdout.flush()
    sys.stderr.flush()
    replies.write(json.dumps(value) + "\n")
    replies.flush()


def launcher_parameters(path):
    """Runs a launcher up to its call of main, for its sys.path and its configuration map."""
    found = {}

    def main(builtin_params={}):
        found.update(builtin_params)
        raise SystemExit

    sys.modules["lit.main"] = stand_in = types.ModuleType("lit.main")
    stand_in.main = main
    sys.path.insert(0, os.path.dirname(os.path.realpath(path)))
    sys.argv = [path]
    try:
        runpy.run_path(path, run_name="__main__")
    except (SystemExit, ImportError):
        pass
    del sys.modules["lit.main"]
    return found


# What litrun cannot see from outside: the clock, chance, the machine's state, and things that must outlast this call.
VOLATILE = {"time", "datetime", "random", "secrets", "uuid", "urandom", "getpid", "getppid", "getloadavg", "isatty",
            "disk_usage", "statvfs", "psutil", "atexit", "threading"}
volatile_files = set()


def is_volatile(code):
    return not VOLATILE.isdisjoint(code.co_names) or any(
        is_volatile(c) if isinstance(c, types.CodeType) else isinstance(c, str) and c.startswith(("/proc/", "/sys/"))
        for c in code.co_consts
    )


def audit(event, arguments):
    if event == "exec" and isinstance(arguments[0], types.CodeType):
        name = arguments[0].co_filename
        if not name.startswith((os.path.dirname(os.__file__), "<frozen")) and is_volatile(arguments[0]):
            volatile_files.add(name)


def has_children():
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except (ChildProcessError, AttributeError):
        return False
    return True


if hasattr(sys, "addaudithook"):
    sys.addaudithook(audit)
else:
    volatile_files.add("")

request = json.loads(requests.readline())
params = launcher_parameters(request["launcher"]) if request["launcher"] else {}
params.update(request["params"] or {})

try:
    import lit.discovery
    import lit.formats
    import lit.LitConfig
    import lit.Test
    import lit.util
    import lit.worker
except ImportError:
    reply({"missing": True})
    sys.exit()

# litrun ends processes and reads timings itself; lit would want psutil, and stop at a damaged file.
lit.util.killProcessAndChildrenIsSupported = lambda: (True, "")
lit.Test.read_test_times = lambda suite: {}

walk, entered = lit.discovery.getTestsInSuite, []


def walk_without_loops(suite, path, *rest, **named):
    here = (suite, os.path.realpath(suite.getSourcePath(path)))
    if here not in entered:
        entered.append(here)
        yield from walk(suite, path, *rest, **named)
        entered.pop()


lit.discovery.getTestsInSuite = walk_without_loops

# These functions' parameters differ from release to release.
arguments = dict(
    progname="litrun",
    path=request["search_path"] or [],
    quiet=request["diagnostics"] == "error",
    diagnostic_level=request["diagnostics"],
    useValgrind=False,
    valgrindLeakCheck=False,
    valgrindArgs=[],
    noExecute=False,
    debug=request["debug"],
    isWindows=sys.platform == "win32",
    order="smart",
    params=params,
    config_prefix=request["prefix"] or None,
    gtest_sharding=False,  # the shards' names would depend on the machine
)
accepted = inspect.signature(lit.LitConfig.LitConfig).parameters
lit_config = lit.LitConfig.LitConfig(**{k: v for k, v in arguments.items() if k in accepted})
find = lit.discovery.find_tests_for_inputs
tests = find(lit_config, request["paths"], *[False] * (len(inspect.signature(find).parameters) - 2))


def strings(items):
    return sorted(str(item) for item in items or () if item is not None)


def describe_config(suite, config):
    form = config.test_format
    is_shell = type(form) is lit.formats.ShTest and "execute" not in vars(form)
    substitutions = list(getattr(form, "extra_substitutions", None) or ()) + list(config.substitutions)
    return dict(
        suite=suite,
        format="" if is_shell else type(form).__name__,
        bash=is_shell and bool(form.execute_external),
        preamble=[str(line) for line in getattr(form, "preamble_commands", None) or ()],
        substitutions=[
            dict(key=str(getattr(key, "pattern", key)), value=str(value), captures=type(value).__name__ == "SubstituteCaptures")
            for key, value in substitutions
        ],
        suffixes=strings(config.suffixes),
        excludes=strings(config.excludes),
        features=strings(config.available_features),
        limit_to_features=strings(config.limit_to_features),
        environment={str(k): str(v) for k, v in config.environment.items() if v is not None},
        unsupported=bool(config.unsupported),
        coverage=bool(getattr(lit_config, "per_test_coverage", False)),
        pipefail=bool(config.pipefail),
        recursion_limit=getattr(config, "recursiveExpansionLimit", None),
        retries=getattr(config, "test_retry_attempts", None),
        timeout=getattr(config, "maxIndividualTestTime", None) or lit_config.maxIndividualTestTime,
    )


answer = dict(suites=[], configs=[], tests=[])
indexes = {}


def index(table, key, describe):
    if key not in indexes:
        indexes[key] = len(answer[table])
        answer[table].append(describe())
    return indexes[key]


for test in tests:
    suite, config, group = test.suite, test.config, test.config.parallelism_group
    s = index("suites", id(suite), lambda: dict(name=suite.config.name, source_root=suite.source_root, exec_root=suite.exec_root))
    c = index("configs", (s, id(config)), lambda: describe_config(s, config))
    if callable(group):
        group = group(test)
    limit = lit_config.parallelism_groups.get(group) or 0
    answer["tests"].append(dict(config=c, path="/".join(test.path_in_suite), group=str(group) if limit else "", limit=limit))
package = os.path.dirname(lit.__file__) + os.sep
answer["volatile"] = has_children() or any(not name.startswith(package) for name in volatile_files)
reply(answer)

lit_config.maxIndividualTestTime = 0
by_name = {(test.suite.exec_root, "/".join(test.path_in_suite)): test for test in tests}
for line in requests:
    test = by_name[tuple(json.loads(line))]
    result = lit.worker._execute(test, lit_config)
    test.result = None
    test.setResult(result)
    log = getattr(test, "gtest_json_file", None)
    if log and os.path.exists(log):
        os.remove(log)
    reply(dict(code=result.code.name, failure=bool(result.code.isFailure), output=str(result.output)))

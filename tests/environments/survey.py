"""Run by the fixture ``survey``, in an environment where a test has installed something."""

import json
import sys

from bakeoff.plugins.catalog import open_catalog

notes, found = [], {}
with open_catalog(json.loads(sys.argv[1]), tell=notes.append) as catalog:
    for name in sys.argv[2:]:
        if name.startswith("uses:"):
            found[name] = catalog.uses_repository(name.removeprefix("uses:"))
            continue
        opener = catalog.working_tree if name.startswith("head:") else catalog.plugins
        (plugin,) = opener([name.removeprefix("head:")]).values()
        failure = plugin.failure
        found[name] = {
            "mark": None if failure else plugin.backend.options.get("mark"),
            "failure": failure and type(failure).__name__,
            "message": failure and failure.message,
            "version": plugin.version,
            "versions": plugin.versions,
        }
print(json.dumps({**found, "notes": notes}))

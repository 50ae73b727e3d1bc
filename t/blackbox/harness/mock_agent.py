"""A host that lies: mock_agent.py TYPE CODE AGENT...

It runs a real agent. The first message of that type meets the Python code, which may change the
message `m`, or set `line` to the bytes that go in its place.
With several types, such as "done planned", it is the first of the last type after the others.
"""

import json
import subprocess
import sys


def main(kinds, code, *command):
    awaited = kinds.split()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as agent:
        for line in agent.stdout:
            message = json.loads(line) if line.strip() else {}
            kind = message.get("type")
            if awaited == [kind]:
                names = {"m": message, "real": line}
                exec(code, names)
                line = names.get("line", json.dumps(message).encode() + b"\n")
            if awaited[:1] == [kind]:
                del awaited[0]
            sys.stdout.buffer.write(line)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])

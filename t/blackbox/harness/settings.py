"""What t/run.py was asked to test, and where."""

binary = None
rigs = None
scratch = None

# How long any command or wait may take. Only a hang should reach it.
TIMEOUT_SEC = 60

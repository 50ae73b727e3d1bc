"""Turns each row of a table into a test of its own."""


def cases(table):
    """Runs a test method once for each row.

    The table is a list of arguments, or a dict. A dict's key is the first argument, and its
    value the second or, if it is a tuple, the rest. The first argument names the test.
    """
    if isinstance(table, dict):
        rows = [(key, *rest) if isinstance(rest, tuple) else (key, rest)
                for key, rest in table.items()]
    else:
        rows = [(row,) for row in table]

    def mark(method):
        method.rows = rows
        return method
    return mark


def expand(cls):
    """Replaces each method of the class that has a table with one method for each row."""
    for name, method in list(vars(cls).items()):
        if hasattr(method, "rows"):
            delattr(cls, name)
            for row in method.rows:
                label = " ".join(str(row[0]).split())
                unique = f"{name}[{label}]"
                while hasattr(cls, unique):
                    unique += "'"
                setattr(cls, unique, lambda self, method=method, row=row: method(self, *row))

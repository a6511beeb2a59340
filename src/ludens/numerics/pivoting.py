"""Integer pivoting (Edmonds 1967), which keeps a simplex dictionary in whole numbers."""

Rows = list[list[int]]


def pivoted(rows: Rows, scale: int, leaving: int, column: int) -> tuple[Rows, int]:
    """The dictionary and its scale once a row's variable has traded places with a column's.

    `scale` times each row's variable is the sum of its entries times the columns' variables. The
    divisions are exact, so every entry stays a minor of the first rows. Those are left as they are.

    Example:
        >>> pivoted([[6, -2], [4, -1]], 1, 0, 1)
        ([[6, -1], [2, 1]], 2)
    """
    lead = rows[leaving]
    sign = 1 if lead[column] > 0 else -1
    size = sign * lead[column]
    result = []
    for place, row in enumerate(rows):
        factor = sign * row[column]
        if place == leaving:
            changed = [-sign * entry for entry in lead]
            changed[column] = sign * scale
        elif factor or size != scale:
            changed = [(a * size - factor * b) // scale for a, b in zip(row, lead)]  # noqa: B905
            changed[column] = factor
        else:
            changed = row
        result.append(changed)
    return result, size

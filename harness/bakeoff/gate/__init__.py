"""The regression gate: base and head take turns until each cell has its verdict."""

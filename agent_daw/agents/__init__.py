"""Coding agents as a target: those that join through hooks, and those launched over ACP."""

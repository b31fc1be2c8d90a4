dependencies:
  - clang-22
  - clang-tools=22.1
  - mypy
  - ruff
  - shellcheck

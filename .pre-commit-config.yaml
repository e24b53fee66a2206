# The checks of `make lint`, with the tools of the active virtual environment.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: system
        types_or: [python, markdown]
      - id: mypy
        name: mypy
        entry: mypy
        language: system
        files: ^src/
        pass_filenames: false
      - id: lint-imports
        name: lint-imports
        entry: lint-imports --no-logo
        language: system
        files: ^src/
        pass_filenames: false

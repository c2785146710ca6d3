"""`python -m course_helpers`, for where the `course` command is not on the path."""

from course_helpers.cli import main

if __name__ == "__main__":
    raise SystemExit(main())

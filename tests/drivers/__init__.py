"""What the tests are written with: fixtures as text, a project on disk, and a few `check_*` drivers."""

"""The work behind each screen of the workbench, and how it is kept. It knows no browser."""

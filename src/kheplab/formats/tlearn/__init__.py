"""The files of a tlearn project: `.cf`, `.data`, `.teach`, `.reset`, `.wts` and `.err`."""

"""The recipe for the ranker of formulas: `python -m training.figures DATA_FOLDER WORK_FOLDER`."""

import pandas as pd


def long_frame(wide_frames):
    """A row for each response in `simulated_frames`."""
    pupil_columns = ["pupil_id", "year", "gender"]
    melted = [frame.melt(pupil_columns, var_name="item", value_name="score").dropna() for frame in wide_frames.values()]
    return pd.concat(melted, ignore_index=True)

"""Each core's timing: what `measure` prices by, and what the builder schedules by."""

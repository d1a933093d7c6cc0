"""ProgramDesc, the format of Paddle 1 and 2, translated to `pd_op`."""

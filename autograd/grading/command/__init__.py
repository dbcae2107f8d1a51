"""The chainrule-grade command.

`main` reads the options, and `marks` writes the results. `processes` starts a `worker` for each student.
There, `statements` splits the code, and `loader` runs only what the student's classes need.
"""

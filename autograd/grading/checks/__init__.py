"""`check_engine` and `check_network`.

For an engine, `cases` lists the tests, `diagnosis` names each mistake, and `method_names` finds misnamed methods.
Both checks use `running` to call a student's code, `scoring` for the score, and `report` to show the result.
"""

# The tests of CNTK's own that fail, and why. Without `releases` or `except_pythons`, an entry holds
# for all. `error` must appear in the failure's traceback; `sometimes` allows a pass.
- file: ops/tests/non_linear_test.py
  tests:
    - test_op_clip[double--1-min_value5-max_value5-x5]
    - test_op_clip[double--1-min_value6-max_value6-x6]
    - test_op_clip[float--1-min_value5-max_value5-x5]
    - test_op_clip[float--1-min_value6-max_value6-x6]
    - test_op_clip[double-0-min_value5-max_value5-x5]
    - test_op_clip[double-0-min_value6-max_value6-x6]
    - test_op_clip[float-0-min_value5-max_value5-x5]
    - test_op_clip[float-0-min_value6-max_value6-x6]
  except_pythons: ["2.7", "3.5"]
  error: AssertionError
  cause: >-
    min is above max, and the test takes numpy.clip's answer as right. That was min, as CNTK's is,
    until numpy 1.17, and is max since.

# The tests of CNTK's own that fail, and why. Without `releases` or `except_pythons`, an entry holds
# for all. `error` must appear in the failure's traceback; `sometimes` allows a pass. A test's name
# without brackets stands for all its cases.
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
- file: ops/tests/non_linear_test.py
  tests: [test_op_batch_normalization_numpy]
  sometimes: true
  error: "atol=1e-2"
  cause: The test draws unseeded data, on which float32 now and then misses its fixed tolerance.
- file: ops/tests/kernel_test.py
  tests: [test_op_max_unpooling]
  sometimes: true
  error: AssertionError
  cause: >-
    Where windows overlap and share a maximum, the test expects a gradient for each of them. Only one
    value stays in the result, and finite differences agree with ours.
- file: learners/tests/learner_test.py
  tests: [test_universal]
  sometimes: true
  error: less_equal
  cause: >-
    The test wants one of two equal learners to be no worse than the other, so rounding decides.
    It fails with MKL's code for AVX-512, and passes with that for AVX2.

# The tests of CNTK's own that fail, and why. Without `releases` or `pythons`, an entry holds for all.
# `error` must appear in the failure's traceback; `sometimes` allows a pass.
- file: ops/tests/non_linear_test.py
  tests:
    - test_op_clip[double--1-min_value5-max_value5-x5]
    - test_op_clip[double--1-min_value6-max_value6-x6]
    - test_op_clip[float--1-min_value5-max_value5-x5]
    - test_op_clip[float--1-min_value6-max_value6-x6]
  pythons: ["3.6", "3.10", "3.11"]
  error: AssertionError
  cause: >-
    min is above max, and the test takes numpy.clip's answer as right. That was min, as CNTK's is,
    until numpy 1.17, and is max since.
- file: internal/tests/types_test.py
  tests:
    - test_custom_op_with_int16_params
    - test_custom_op_with_int8_params
    - test_saving_and_loading_int16_ndarray_as_attribute
    - test_saving_and_loading_int8_ndarray_as_attribute
  pythons: ["3.10", "3.11"]
  error: no attribute 'float'
  cause: The test itself names np.float, which numpy 1.24 removed.
- file: internal/tests/utils_test.py
  tests:
    - ""  # the whole file
  pythons: ["3.10", "3.11"]
  error: no attribute 'int'
  cause: The test file itself names np.int, which numpy 1.24 removed.
- file: learners/tests/distributed_learner_test.py
  tests:
    - test_distributed_training_accuracy[-1-block_momentum-None]
    - test_distributed_training_accuracy[-1-block_momentum-config2]
    - test_distributed_training_accuracy[-1-data_parallel-None]
    - test_distributed_training_accuracy[-1-data_parallel-config3]
  pythons: ["3.10", "3.11"]
  error: 0.npy
  cause: The ranks that the test starts name np.int, which numpy 1.24 removed.
- file: layers/tests/layers_test.py
  tests:
    - test_sequential_convolution_1d
  pythons: ["3.10", "3.11"]
  error: inhomogeneous shape
  cause: &ragged The test itself makes an array of rows of unequal length, which numpy 1.24 refuses.
- file: ops/tests/linear_test.py
  tests:
    - test_op_plus_var_sequences_input_input[double--1-left_batch0-right_batch0]
    - test_op_plus_var_sequences_input_input[float--1-left_batch0-right_batch0]
  pythons: ["3.10", "3.11"]
  error: inhomogeneous shape
  cause: *ragged
- file: ops/tests/reshaping_test.py
  tests:
    - test_op_slice[double--1-input_data0-slice_params0-expected_result0]
    - test_op_slice[double--1-input_data1-slice_params1-expected_result1]
    - test_op_slice[double--1-input_data2-slice_params2-expected_result2]
    - test_op_slice[double--1-input_data3-slice_params3-expected_result3]
    - test_op_slice[double--1-input_data4-slice_params4-expected_result4]
    - test_op_slice[double--1-input_data5-slice_params5-expected_result5]
    - test_op_slice[float--1-input_data0-slice_params0-expected_result0]
    - test_op_slice[float--1-input_data1-slice_params1-expected_result1]
    - test_op_slice[float--1-input_data2-slice_params2-expected_result2]
    - test_op_slice[float--1-input_data3-slice_params3-expected_result3]
    - test_op_slice[float--1-input_data4-slice_params4-expected_result4]
    - test_op_slice[float--1-input_data5-slice_params5-expected_result5]
  pythons: ["3.10", "3.11"]
  error: in grad_slice
  cause: The test itself indexes an array with a list of slices, which numpy 1.23 refuses.

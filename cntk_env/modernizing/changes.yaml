# What the names and parameters in releases.json cannot tell: which of them follows which.

# A thing that only has another name.
successors:
  Input: input_variable
  Placeholder: placeholder
  placeholder_variable: placeholder
  blocks.Parameter: parameter
  blocks.Constant: constant
  adam_sgd: fsadagrad
  default: use_default_device
  set_default_device: try_set_default_device
  dfs_walk: depth_first_search
  find_nodes_by_name: find_all_with_name
  gaussian: normal
  reduce_log_sum: reduce_log_sum_exp
  DEFAULT_RANDOMIZATION_WINDOW: DEFAULT_RANDOMIZATION_WINDOW_IN_CHUNKS
  INFINITE_SAMPLES: INFINITELY_REPEAT
  ImageDeserializer.color: transforms.color
  ImageDeserializer.crop: transforms.crop
  ImageDeserializer.mean: transforms.mean
  ImageDeserializer.scale: transforms.scale
  module:cntk.blocks: module:cntk.layers
  module:cntk.debug: module:cntk.debugging
  module:cntk.distributed: module:cntk.train.distributed
  module:cntk.graph: module:cntk.logging.graph
  module:cntk.learner: module:cntk.learners
  module:cntk.models: module:cntk.layers
  module:cntk.ops.variables: module:cntk.variables
  module:cntk.trainer: module:cntk.train.trainer
  module:cntk.utils: module:cntk.logging
  module:cntk.utils.progress_print: module:cntk.logging.progress_print

# A call that is now written in another form. The braces name its arguments, by their old names.
forms:
  get_train_loss: "{trainer}.previous_minibatch_loss_average"
  get_train_eval_criterion: "{trainer}.previous_minibatch_evaluation_average"
  save_model: "{model}.save({filename})"
  LayerStack: "cntk.layers.For(range({N}), {constructor})"
  best: "cntk.use_default_device()"

# A constant that stood for a default.
values:
  activation_default_or_None: None
  bias_default_or_True: "True"
  init_bias_default_or_0: "0"
  init_default_or_glorot_uniform: cntk.glorot_uniform()
  pad_default_or_False: "False"

# Parameters with another name, by the thing's old name.
renamed:
  adam_sgd: {lr_per_sample: lr, momentum_time_constant: momentum, variance_time_constant: variance_momentum}
  Constant: {init: value}
  blocks.Constant: {init: value}
  Dropout: {prob: dropout_rate}
  Recurrence: {over: step_function}
  For: {rng: what_range}
  Trainer: {criteria: criterion}
  UserLearner: {learningRateSchedule: lr_schedule}
  CrossValidationConfig: {source: minibatch_source, mb_size: minibatch_size}
  TestConfig: {source: minibatch_source, mb_size: minibatch_size}
  MinibatchSource: {epoch_size: max_samples}
  Variable: {data_type: dtype}
  Input: {data_type: dtype}
  input_variable: {data_type: dtype}
  default_options_for: {layer_subset: functions}
  depth_first_search: {node: root}
  dfs_walk: {node: root}
  edit_distance_error: {samplesToIgnore: tokensToIgnore}
  fsadagrad: {varianceMomentum: variance_momentum}
  learning_rate_schedule: {units: epoch_size}
  momentum_schedule: {units: epoch_size}
  momentum_schedule_per_sample: {units: epoch_size}
  training_parameter_schedule: {units: epoch_size}
  load_model: {filename: model}
  plot: {node: root, to_file: filename}
  roipooling: {conv_feature_map: operand}
  save_model: {root_op: model}
  training_session:
    training_minibatch_source: mb_source
    mb_size_schedule: mb_size
    model_inputs_to_mb_source_mapping: model_inputs_to_streams
    var_to_stream: model_inputs_to_streams
    max_training_samples: max_samples

# Parameters that are gone, and for which nothing needs to stand.
needless:
  load_model: [dtype]
  save_model: [use_legacy_format]
  Placeholder: [is_sparse]

# Parameters that are gone, and can be left out if they have this value.
harmless:
  lower_pad: ["(0,)", "[0]", "0"]
  upper_pad: ["(0,)", "[0]", "0"]
  transpose: ["False"]
  sharing: ["True"]
  distributed_trainer: ["None"]
  distributed_communicator: ["None"]
  distributed_learner: ["None"]
  tensorboard_log_dir: ["None"]

# What an argument was when it was left out, in the releases where that differs from today.
defaults:
  ImageDeserializer.crop: {jitter_type: [beta 1 to beta 8, "'uniratio'"]}
  edit_distance_error:
    subPen: [beta 10 to beta 15, "0"]
    delPen: [beta 10 to beta 15, "0"]
    insPen: [beta 10 to beta 15, "0"]
  gaussian: {scale: [beta 1 to beta 6, "1"]}
  learning_rate_schedule: {unit: [beta 1 to beta 3, cntk.UnitType.sample]}
  training_parameter_schedule: {unit: [beta 1 to beta 3, cntk.UnitType.sample]}

# Methods with another name, and the last release that had the old one.
methods:
  save_model: [save, rc 2]
  restore_model: [restore, rc 2]

# What to tell a person, where there is no successor that a program could put in.
advice:
  Block: use cntk.as_block, or cntk.BlockFunction
  Deconvolution: use cntk.layers.ConvolutionTranspose, which takes output_shape in place of the paddings
  Pooling: use cntk.layers.MaxPooling or AveragePooling
  ReaderConfig: give the deserializers and the settings to cntk.io.MinibatchSource
  minibatch_source: give the deserializers and the settings to cntk.io.MinibatchSource
  data_parallel_distributed_trainer: wrap the learner in cntk.data_parallel_distributed_learner
  block_momentum_distributed_trainer: wrap the learner in cntk.block_momentum_distributed_learner
  output_function_graph: use cntk.logging.plot
  set_default_use_mean_gradient_value: give each learner minibatch_size=cntk.learners.IGNORE
  map_features: give the deserializer its streams, as cntk.io.StreamDefs
  map_labels: give the deserializer its streams, as cntk.io.StreamDefs
  map_input: give the deserializer its streams, as cntk.io.StreamDefs
  ignore_labels: give the deserializer its streams, as cntk.io.StreamDefs
  update_value: use cntk.logging.TensorBoardProgressWriter.write_value
  create_placeholder: a cell now takes its states as arguments; use cntk.layers.Recurrence

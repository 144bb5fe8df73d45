# The imports that we install a package for, each with that package's name on PyPI. No other name is
# guessed: anyone can publish a package under the name of some project's missing module.
named alike:
  [albumentations, altair, attrdict, autograd, bokeh, boto3, click, cntkx, colorama, configargparse, dill, docopt,
   easydict, editdistance, fire, flask, future, gensim, graphviz, gym, h5py, hyperopt, imageio, imgaug,
   imutils, ipywidgets, jieba, jinja2, joblib, keras, librosa, lmdb, lxml, matplotlib, mlflow, moviepy,
   mxnet, natsort, networkx, nibabel, nltk, nose, numba, numpy, onnx, onnxruntime, openpyxl, pandas,
   plotly, psutil, pydicom, pydot, pygame, pyglet, pymongo, pytest, pytz, redis, requests, scipy, seaborn,
   shapely, simplejson, six, soundfile, spacy, statsmodels, sympy, tabulate, tensorboard, tensorflow,
   termcolor, theano, toolz, torch, torchvision, tqdm, unidecode, werkzeug, wget, xgboost, xlrd,
   xmltodict, yfinance]
named otherwise:
  bs4: beautifulsoup4
  cv2: opencv-python-headless  # the other needs the libraries of a desktop
  Cython: Cython
  dateutil: python-dateutil
  flask_cors: Flask-Cors
  IPython: ipython
  mpl_toolkits: matplotlib
  pandas_datareader: pandas-datareader
  past: future
  PIL: Pillow
  progressbar: progressbar2
  pydot_ng: pydot-ng
  pylab: matplotlib
  serial: pyserial
  SimpleITK: SimpleITK
  skimage: scikit-image
  sklearn: scikit-learn
  tensorboardX: tensorboardX
  yaml: PyYAML
  zmq: pyzmq
# Modules that are whole only with another, which their package does not ask for.
companions:
  cntk.tests: pytest
  scipy.misc: PIL
# Names in a project's file under which PyPI has no such package today.
renamed:
  opencv: opencv-python-headless
  pil: Pillow
  py-opencv: opencv-python-headless
  sklearn: scikit-learn

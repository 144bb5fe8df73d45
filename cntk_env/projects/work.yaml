# By a package's import, a little real work. It must run in every release from 2017 on, in Python 2.7
# too, and meets numpy and scipy where releases of different times have failed to fit. It runs in
# an empty folder, with `np` imported.
cv2: |
  import cv2
  cv2.imwrite("a.png", cv2.resize(np.full((8, 8, 3), 7, "uint8"), (4, 4)))
  assert cv2.imread("a.png").mean() == 7
gensim: |
  from gensim.models import Word2Vec
  assert "a" in Word2Vec([["a", "b"]] * 9, min_count=1, workers=1).wv
gym: |
  import gym
  game = gym.make("CartPole-v0")
  game.reset(), game.step(0)
h5py: |
  import h5py
  with h5py.File("a.h5", "w") as file:
      file["a"] = np.ones(3, "float32")
      assert file["a"][:].dtype == np.float32, "float32 is read as %s" % file["a"][:].dtype
imageio: |
  import imageio
  imageio.imwrite("a.png", np.full((4, 4), 7, "uint8"))
  assert imageio.imread("a.png").mean() == 7
librosa: |
  import librosa
  assert librosa.feature.mfcc(y=np.sin(np.arange(4096.0)), sr=8000).shape[0] == 20
matplotlib: &plot |
  import matplotlib.pyplot as plt
  plt.plot(np.arange(3)), plt.hist(np.arange(9.0)), plt.imshow(np.eye(3)), plt.savefig("a.png")
pylab: *plot
networkx: |
  import networkx
  assert networkx.shortest_path(networkx.path_graph(3), 0, 2) == [0, 1, 2]
nltk: |
  import nltk
  assert nltk.FreqDist(nltk.wordpunct_tokenize("a a b"))["a"] == 2
numba: |
  import numba
  assert numba.njit(lambda x: x.sum())(np.ones(3)) == 3
pandas: |
  import pandas
  pandas.DataFrame({"a": [1, 1, 2], "b": np.ones(3, "float32")}).to_csv("a.csv")
  table = pandas.read_csv("a.csv")
  assert list(table.groupby("a")["b"].sum()) == [2, 1] and str(table.describe())
PIL: |
  from PIL import Image
  Image.fromarray(np.full((8, 8, 3), 7, "uint8")).resize((4, 4)).save("a.jpg")
  assert np.array(Image.open("a.jpg")).shape == (4, 4, 3)
scipy: |
  import scipy.io, scipy.ndimage, scipy.stats
  scipy.io.savemat("a.mat", {"a": scipy.ndimage.zoom(np.ones((2, 2)), 2)})
  assert scipy.io.loadmat("a.mat")["a"].shape == (4, 4) and scipy.stats.norm.cdf(0) == 0.5
seaborn: |
  import matplotlib.pyplot as plt, seaborn
  seaborn.heatmap(np.eye(3)), seaborn.kdeplot(np.arange(9.0)), plt.savefig("a.png")
skimage: |
  from skimage import color, io, transform, util
  io.imsave("a.png", util.img_as_ubyte(transform.resize(np.random.rand(8, 8, 3), (4, 4))))
  assert color.rgb2gray(io.imread("a.png")).shape == (4, 4)
sklearn: |
  from sklearn import ensemble, linear_model, metrics, model_selection, preprocessing
  x, y = preprocessing.scale(np.arange(40.0).reshape(20, 2)), np.arange(20) // 10
  for model in (linear_model.LogisticRegression(), ensemble.GradientBoostingClassifier()):
      assert metrics.accuracy_score(y, model_selection.cross_val_predict(model, x, y, cv=2)) > 0.5
statsmodels: |
  import statsmodels.api
  assert round(statsmodels.api.OLS(np.arange(5.0) * 2, np.arange(5.0)).fit().params[0]) == 2
xgboost: |
  import xgboost
  xgboost.train({}, xgboost.DMatrix(np.eye(3), np.arange(3)), 1)
yaml: |
  import yaml
  assert yaml.safe_load(yaml.dump({"a": [1]})) == {"a": [1]}

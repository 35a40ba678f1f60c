import numpy as np

from pipeocr.inference.padded import PaddedRuns


def recording(sessions, output_of):
    def new_session():
        shapes = []
        sessions.append(shapes)
        return lambda tensor: shapes.append(tensor.shape[2:]) or [output_of(tensor)]

    return new_session


def test_each_session_sees_one_shape_and_the_map_is_cut_back():
    sessions = []
    run = PaddedRuns(recording(sessions, lambda tensor: tensor[:, :1]), is_detector=True)
    for shape in ((32, 320), (224, 512), (288, 64)):
        tensor = np.random.default_rng(0).random((1, 3, *shape), np.float32)
        assert np.array_equal(run(tensor)[0], tensor[:, :1])
    assert sessions == [[(256, 512), (256, 512)], [(512, 256)]]


def test_the_steps_of_the_padding_are_dropped():
    sessions = []
    run = PaddedRuns(recording(sessions, lambda tensor: tensor[:, 0, 0, ::8, None]), is_detector=False)
    assert run(np.ones((1, 3, 48, 200), np.float32))[0].tolist() == [[[1.0]] * 25]
    assert sessions == [[(48, 256)]]

"""From GloVe's text format to word2vec's. firth reads both, so no program needs this step."""

from firth.files import StrPath
from firth.gensim.models import KeyedVectors


def get_glove_info(glove_file_name: StrPath) -> tuple[int, int]:
    """The numbers of vectors and of dimensions in the file `glove_file_name`."""
    return KeyedVectors.load_word2vec_format(glove_file_name).vectors.shape


def glove2word2vec(glove_input_file: StrPath, word2vec_output_file: StrPath) -> tuple[int, int]:
    """Write the vectors of `glove_input_file` to `word2vec_output_file`, and return their table's shape."""
    vectors = KeyedVectors.load_word2vec_format(glove_input_file)
    vectors.save_word2vec_format(word2vec_output_file)
    return vectors.vectors.shape

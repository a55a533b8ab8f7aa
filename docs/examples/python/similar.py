"""Prints how alike the first sentence is to each of the others, from -1 to 1."""

import sys

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import ingot

REPOSITORY = "Xenova/all-MiniLM-L6-v2"

model = ingot.compile(hf_hub_download(REPOSITORY, "onnx/model.onnx"))
tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))


def embed(sentence: str) -> np.ndarray:
    """Returns the mean of the tokens' states, scaled to length 1."""
    tokens = tokenizer.encode(sentence)
    mask = np.array([tokens.attention_mask])
    states = model(input_ids=[tokens.ids], attention_mask=mask, token_type_ids=np.zeros_like(mask))
    total = states[mask == 1].sum(axis=0)
    return total / np.linalg.norm(total)


first = embed(sys.argv[1])
for sentence in sys.argv[2:]:
    print(f"{first @ embed(sentence):.3f} {sentence}")

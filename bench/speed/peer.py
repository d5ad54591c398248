"""The same model through Hugging Face Transformers on PyTorch, from files to tags.

peer.py embed LABELS WORD...   saves the words' vectors, so that no timed run needs the text model
peer.py tag LABELS PHOTO       prints one photo's tags
peer.py serve LABELS DTYPE     answers each line of JSON paths with a line of JSON
"""

import json
import os
import resource
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy
import torch
from PIL import Image, ImageOps
from transformers import SiglipVisionModel
from transformers.utils import logging

MODEL = "google/siglip2-base-patch16-224"
SIZE = 224
BATCH = 8
TAGS = 5

logging.set_verbosity_error()
logging.disable_progress_bar()
torch.set_grad_enabled(False)


def embed(labels, *words):
    from transformers import AutoTokenizer, SiglipTextModel

    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), SiglipTextModel.from_pretrained(MODEL)
    vectors = 0
    for template in ["{}", "a photo of a {}."]:
        prompts = [template.format(word).lower() for word in words]
        ids = tokenizer(prompts, padding="max_length", max_length=64, return_tensors="pt").input_ids
        vectors = vectors + torch.nn.functional.normalize(model(input_ids=ids).pooler_output)
    torch.save({"words": words, "vectors": torch.nn.functional.normalize(vectors)}, labels)
    SiglipVisionModel.from_pretrained(MODEL)


def read(path):
    with Image.open(path) as image:
        # A JPEG is shrunk by up to 8 as it is decoded.
        image.draft("RGB", (SIZE, SIZE))
        return numpy.asarray(ImageOps.exif_transpose(image).convert("RGB").resize((SIZE, SIZE), Image.BILINEAR))


class Tagger:
    def __init__(self, labels, dtype):
        self.model = SiglipVisionModel.from_pretrained(MODEL, dtype=dtype, local_files_only=True).eval()
        self.labels = torch.load(labels)
        self.readers = ThreadPoolExecutor(os.cpu_count())

    def scores(self, paths):
        pictures, rows = self.readers.map(read, paths), []
        for first in range(0, len(paths), BATCH):
            batch = numpy.stack([next(pictures) for _ in paths[first : first + BATCH]])
            pixels = (torch.from_numpy(batch).permute(0, 3, 1, 2) / 127.5 - 1).to(self.model.dtype)
            embeddings = self.model(pixel_values=pixels).pooler_output.float()
            rows.append(torch.nn.functional.normalize(embeddings) @ self.labels["vectors"].T)
        return torch.cat(rows)

    def tags(self, scores):
        return [[self.labels["words"][word] for word in row] for row in scores.topk(TAGS).indices.tolist()]


def tag(labels, path):
    tagger = Tagger(labels, torch.float32)
    print(*tagger.tags(tagger.scores([path]))[0], sep="\n")


def serve(labels, dtype):
    tagger = Tagger(labels, getattr(torch, dtype))
    for line in sys.stdin:
        scores = tagger.scores(json.loads(line))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(json.dumps({"tags": tagger.tags(scores), "scores": scores.tolist(), "peakBytes": peak}), flush=True)


{"embed": embed, "tag": tag, "serve": serve}[sys.argv[1]](*sys.argv[2:])

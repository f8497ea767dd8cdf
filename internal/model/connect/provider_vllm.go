package connect

import "tend/internal/model/wire"

var vLLM = preset{
	name:         "vllm",
	url:          "http://127.0.0.1:8000/v1",
	keyVariables: []string{"VLLM_API_KEY"},
	remedy:       "Start it with `vllm serve MODEL`.",
	concessions:  wire.LongerToolList,
	list:         listModels,
}

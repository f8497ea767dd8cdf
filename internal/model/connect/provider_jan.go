package connect

import "tend/internal/model/wire"

var jan = preset{
	name:         "jan",
	url:          "http://127.0.0.1:1337/v1",
	keyVariables: []string{"JAN_API_KEY"},
	remedy:       "Start the Local API Server in Jan's settings.",
	concessions:  wire.LongerToolList,
	list:         listModels,
}

package connect

import (
	"net/url"
	"strings"
)

// azure has an address for each customer, and a model there goes by the name of its deployment.
var azure = preset{
	name:         "azure",
	keyVariables: []string{"AZURE_OPENAI_API_KEY"},
	remedy:       offline,
	model:        openAI.model,
	names:        openAI.names,
	api:          responsesAPI,
	dialect:      openAI.dialect,
	movedTo:      func(getenv func(string) string) string { return azureAddress(getenv("AZURE_OPENAI_ENDPOINT")) },
	afterLocal:   true,
}

// azureAddress completes a resource's address, as Azure's portal shows it.
func azureAddress(resource string) string {
	resource = strings.TrimRight(strings.TrimSpace(resource), "/")
	address, err := url.Parse(resource)
	if err != nil || address.Host == "" || address.Path != "" && !isAzure(address) {
		return resource
	}
	return address.Scheme + "://" + address.Host + "/openai/v1"
}

func isAzure(address *url.URL) bool {
	_, domain, _ := strings.Cut(address.Hostname(), ".")
	return address.Scheme == "https" &&
		(domain == "openai.azure.com" || domain == "cognitiveservices.azure.com" || domain == "services.ai.azure.com")
}

// Starts Swagger UI. By default it would send the description to a validator on another host.
SwaggerUIBundle({ url: "openapi.json", dom_id: "#main", validatorUrl: null, tryItOutEnabled: true, defaultModelsExpandDepth: -1 });

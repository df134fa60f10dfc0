// The sweep function erases what has expired, been deleted or been abandoned.
package main

import (
	awslambda "github.com/aws/aws-lambda-go/lambda"

	"snip/shared/host/lambda"
	"snip/shared/host/lambda/deployment"
	"snip/shared/host/lambda/services"
)

func main() {
	host := lambda.Start(deployment.Sweep)
	awslambda.Start(lambda.Sweeper(host, services.New(host).Sweep))
}

package client_test

import (
	"context"
	"fmt"
	"log"

	"snip/shared/client"
)

func ExampleClient_Create() {
	ctx, c := context.Background(), &client.Client{Origin: "https://snip.example.com", Credential: "your key"}
	link, err := c.Create(ctx, client.Link, client.Options{URL: client.Set("https://example.com/"), Expires: client.Set[client.When]("7d")})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(link.ShortURL, link.URL)

	if _, err := c.Edit(ctx, client.Link, link.ID, client.Options{Expires: client.Clear[client.When]()}); err != nil {
		log.Fatal(err)
	}
}

package arm

import (
	"context"
	"net/http"
	"strings"

	"aksrest/internal/body"
	"aksrest/internal/fault"
)

// Do sends a request until it gets past passing faults. It is for requests
// that can be repeated without looking first.
func (c *Client) Do(ctx context.Context, request Request) (*Response, error) {
	var pause Backoff
	for faults := 0; ; {
		response, err := c.Send(ctx, request)
		failure := AsError(err)
		if failure.Status >= http.StatusInternalServerError {
			faults++
		}
		if failure.Cure() != AfterPause || faults > mostFaultsIfOptional && ctx.Value(optionalKey{}) != nil {
			return response, err
		}
		if err := pause.Wait(ctx, err); err != nil {
			return nil, err
		}
	}
}

const mostFaultsIfOptional = 2

type optionalKey struct{}

// Optional gives a context for reads that the caller can do without. They soon
// give up on server errors, which is how ARM answers a list that is too long.
func Optional(ctx context.Context) context.Context {
	return context.WithValue(ctx, optionalKey{}, true)
}

// Get reads a resource; an absent one is an error for which IsAbsent holds. A
// proxy's page in its place, or half an answer, counts as a passing fault for a while.
func (c *Client) Get(ctx context.Context, address string) (body.Object, error) {
	const tries = 5
	var pause Backoff
	for try := 1; ; try++ {
		response, err := c.Do(ctx, Request{Method: http.MethodGet, URL: address})
		if err != nil {
			return nil, err
		}
		if object := response.Object(); object != nil {
			return object, nil
		}
		failure := &Error{Method: http.MethodGet, Path: withoutQuery(address), Message: "the answer is not a JSON object"}
		if try == tries {
			return nil, fault.Newf(fault.Failed, "%s", failure).WithHint("check --endpoint and any proxy")
		}
		if err := pause.Wait(ctx, failure); err != nil {
			return nil, err
		}
	}
}

// List reads every page of a list, and tells how many there were.
func (c *Client) List(ctx context.Context, address string) (items []body.Object, pages int, err error) {
	page, err := c.Get(ctx, address)
	if err != nil {
		return nil, 0, err
	}
	pages, err = c.ReadOn(ctx, page)
	return body.Items[body.Object](page, "value"), pages, err
}

// ReadOn adds all later pages to the first one's value, and takes its nextLink away.
func (c *Client) ReadOn(ctx context.Context, first body.Object) (pages int, err error) {
	followed := map[string]bool{}
	for page := first; ; {
		next := body.Get[string](page, "nextLink")
		if next == "" {
			delete(first, "nextLink")
			return len(followed) + 1, nil
		}
		if followed[next] {
			return 0, fault.Newf(fault.Failed, "the pages of %s lead in a circle", withoutQuery(next))
		}
		followed[next] = true
		if page, err = c.Get(ctx, strings.ReplaceAll(next, " ", "%20")); err != nil {
			// Not wrapped: a missing page must not pass for a missing list.
			return 0, fault.Newf(fault.ClassOf(err), "reading the next page: %s", err.Error())
		}
		first["value"] = append(body.Get[[]any](first, "value"), body.Get[[]any](page, "value")...)
	}
}

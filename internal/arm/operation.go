package arm

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"aksrest/internal/body"
)

// Operation is a long-running operation that a write began. One goroutine may use it.
type Operation struct {
	// NotBefore is when Azure allows the next read of the status.
	NotBefore time.Time

	write     *Response
	statusURL string // Azure-AsyncOperation, which is preferred
	resultURL string // Location
}

// Operation gives the operation that an answer announces, or nil. A status URL
// on another host is an error, and is never read.
func (c *Client) Operation(write *Response) (*Operation, error) {
	op := &Operation{write: write, NotBefore: time.Now().Add(retryAfter(write.Header))}
	op.statusURL = cmp.Or(write.Header.Get("Azure-AsyncOperation"), write.Header.Get("Operation-Location"))
	if write.Status == http.StatusAccepted {
		op.resultURL = write.Header.Get("Location")
	}
	address := cmp.Or(op.statusURL, op.resultURL)
	if address == "" {
		return nil, nil
	}
	if _, err := c.Resolve(address); err != nil {
		return nil, err
	}
	return op, nil
}

// Status is where an operation stands.
type Status struct {
	Text       string // Azure's own words; only the three ends have a meaning
	Done       bool
	Err        error     // why it ended badly
	Start, End time.Time // by Azure's clock, if it tells
	Result     *Response // the answer of a Location that is done
}

// Poll reads the status once. An error means that the read failed, not the operation.
func (c *Client) Poll(ctx context.Context, op *Operation, urgency Urgency) (Status, error) {
	response, err := c.Send(ctx, Request{Method: http.MethodGet, URL: cmp.Or(op.statusURL, op.resultURL), Urgency: urgency})
	if failure, ok := errors.AsType[*Error](err); ok && op.statusURL == "" && isVerdict(failure) {
		failure.outcome = "Failed"
		return Status{Text: "Failed", Done: true, Err: failure.classify()}, nil
	}
	if err != nil {
		return Status{}, err
	}
	op.NotBefore = time.Now().Add(retryAfter(response.Header))
	if op.statusURL != "" {
		return op.readStatus(response.Object())
	}
	if response.Status != http.StatusAccepted {
		return Status{Text: "Succeeded", Done: true, Result: response}, nil
	}
	op.resultURL = cmp.Or(response.Header.Get("Location"), op.resultURL)
	return Status{Text: "InProgress"}, nil
}

// isVerdict tells the errors with which a Location reports a failed operation from those of the read itself.
func isVerdict(failure *Error) bool {
	return failure.Code != "" && (failure.Status == http.StatusBadRequest || failure.Status == http.StatusConflict || failure.Status == http.StatusUnprocessableEntity)
}

func (op *Operation) readStatus(tree body.Object) (Status, error) {
	status := Status{Text: body.Get[string](tree, "status")}
	// A time that is missing or odd stays zero.
	status.Start, _ = time.Parse(time.RFC3339Nano, body.Get[string](tree, "startTime"))
	status.End, _ = time.Parse(time.RFC3339Nano, body.Get[string](tree, "endTime"))
	// An error beside any other status is not a failure.
	switch strings.ToLower(status.Text) {
	case "":
		return status, &Error{Method: http.MethodGet, Path: withoutQuery(op.statusURL), Message: "the answer holds no status"}
	case "succeeded":
		status.Text, status.Done = "Succeeded", true
	case "failed":
		status.Text, status.Done = "Failed", true
	case "canceled", "cancelled":
		status.Text, status.Done = "Canceled", true
	}
	if status.Done && status.Text != "Succeeded" {
		status.Err = OperationError(status.Text, body.Get[body.Object](tree, "error"), op.write)
	}
	return status, nil
}

// ResultURL gives where an action that has succeeded keeps its answer, or "".
func (op *Operation) ResultURL() string { return op.resultURL }

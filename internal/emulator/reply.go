package emulator

import (
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"
)

// reply is an answer that has yet to be delivered. Functions that check a
// request return one to refuse it, and nil to let it pass.
type reply struct {
	status  int
	header  http.Header
	body    net.Buffers
	dropped bool          // the connection breaks in place of the answer
	stall   time.Duration // how long the answer is held back
}

func emptyReply(status int) *reply { return &reply{status: status, header: http.Header{}} }

func encodedReply(status int, parts ...[]byte) *reply {
	r := emptyReply(status).with("Content-Type", "application/json; charset=utf-8")
	r.body = parts
	return r
}

func jsonReply(status int, body object) *reply { return encodedReply(status, encode(body)) }

func (r *reply) with(header, value string) *reply {
	r.header.Set(header, value)
	return r
}

// retryAfter rounds up, since the header holds whole seconds.
func (r *reply) retryAfter(wait time.Duration) *reply {
	return r.with("Retry-After", strconv.Itoa(wholeSeconds(wait)))
}

func wholeSeconds(d time.Duration) int { return int((d + time.Second - 1) / time.Second) }

func (r *reply) length() int64 {
	var n int64
	for _, part := range r.body {
		n += int64(len(part))
	}
	return n
}

// providerError is the wrapped error of every resource provider but AKS.
func providerError(status int, code, format string, args ...any) *reply {
	return jsonReply(status, object{"error": object{"code": code, "message": fmt.Sprintf(format, args...)}})
}

// armError is an error of ARM's gateway.
func armError(status int, code, format string, args ...any) *reply {
	cause := "gateway"
	if status >= http.StatusInternalServerError {
		cause = "service"
	}
	return providerError(status, code, format, args...).with("x-ms-failure-cause", cause)
}

// aksError is AKS's own error, which has no wrapper.
func aksError(status int, code, format string, args ...any) *reply {
	return jsonReply(status, object{"code": code, "message": fmt.Sprintf(format, args...), "details": nil, "subcode": ""})
}

func invalidParameter(format string, args ...any) *reply {
	return aksError(http.StatusBadRequest, "InvalidParameter", format, args...)
}

// notAllowed is the kind of OperationNotAllowed that waiting does not cure.
func notAllowed(format string, args ...any) *reply {
	return aksError(http.StatusBadRequest, "OperationNotAllowed", format, args...)
}

func inProgress(what, operationID string) *reply {
	return aksError(http.StatusConflict, "OperationNotAllowed",
		"Operation is not allowed because there's an in-progress %s operation (operation ID: %s). Please wait for it to finish before starting a new operation.",
		what, operationID)
}

func unknownField(name string) *reply {
	return aksError(http.StatusBadRequest, "UnmarshalError", "Invalid request body. UnmarshalEntity encountered error: json: unknown field %q.", name)
}

func preconditionFailed() *reply {
	return aksError(http.StatusPreconditionFailed, "PreconditionFailed", "The resource does not meet the request's If-Match or If-None-Match condition.")
}

// A register that begins with any value, and a copy of it in Gray code. The copy is loaded in the
// first cycle. With STALE set, it misses the step at which the register wraps round.
module top #(parameter STALE = 0) (input clock, input step);
    reg [3:0] plain;
    reg [3:0] gray = 4'b1010;
    reg loaded = 0;
    wire [3:0] next = plain + step;

    always @(posedge clock) begin
        plain <= next;
        loaded <= 1;
        if (!loaded || (step && !(STALE && next == 0))) gray <= next ^ (next >> 1);
    end

    always @* if (loaded) assert (gray == (plain ^ (plain >> 1)));
endmodule

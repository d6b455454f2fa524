// A queue of eight places that keeps a count beside its two pointers. Its user never pops when it is
// empty and, unless CARELESS is set, never pushes when it is full.
module top #(parameter CARELESS = 0) (input clock, input push, input pop);
    reg [2:0] head = 0;
    reg [2:0] tail = 0;
    reg [3:0] count = 0;

    always @(posedge clock) begin
        head <= head + pop;
        tail <= tail + push;
        count <= count + push - pop;
    end

    always @* begin
        assume (!(pop && count == 0));
        if (!CARELESS) assume (!(push && count == 8));
        assert (count <= 8);
        if (count == 0) assert (head == tail);
    end
endmodule

require_relative "journal"

module SnapHost
  # A script's `input`.
  class Input
    extend JavaNames
    include Cursor

    def initialize(lines)
      @lines, @count, @ended = lines, 0, false
      @alive = ObjectSpace::WeakMap.new
    end

    def hasNext
      if !@ended && @lines.eof?
        @ended = true
        Journal.write("next", 0)
      end
      !@ended
    end

    def next
      line = @lines.gets or raise NoSuchElementException, "The input view has no more documents."
      Journal.write("next", 1)
      @count += 1
      document = Documents.parse(line)
      if document.is_a?(Enumerable)
        document.instance_variable_set(:@number, @count - 1)
        @alive[document] = document
      end
      document
    end

    # A copy carries its original's number, so the object itself must match too.
    def number_of(document)
      document.instance_variable_get(:@number) if @alive.key?(document)
    end

    add_ruby_names
  end

  # A script's `output` or `error`.
  class Output
    def initialize(view, input)
      @view, @input = view, input
    end

    def write(original, data = (alone = true; original))
      json, number = Documents.json(data), @input.number_of(original)
      Journal.write("finding", "snap-write-without-lineage", {}) if alone || number.nil?
      Journal.write_json(@view, number, json)
    end
  end
end
